"""A restaurant in which chairs, customers and staff do everything by message."""

from drillkit.demo.restaurant._menu import MENU
from drillkit.demo.restaurant._restaurant import Restaurant

__all__ = ["MENU", "Restaurant"]
