"""Downloads, rosters, who is who, and the reports."""
