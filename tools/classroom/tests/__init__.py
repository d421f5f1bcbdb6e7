import os

os.environ["LANGUAGE"] = "en"  # whatever the locale of whoever runs the tests
