"""What a game embeds to reach a drillkit server. The JavaScript and GDScript ones ship here too."""

from drillkit.clients._client import Client
from drillkit.clients._notice import ClientError, Notice

__all__ = ["Client", "ClientError", "Notice"]
