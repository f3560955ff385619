"""The content's side of cmi5: taking a launch, and telling the LMS how it went."""
