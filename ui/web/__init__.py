"""The chat in a browser, built on Gradio."""

import os

# Gradio reads this when it is imported.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
# Else it tabulates its last 10,000 events after each one, for a page that we do not serve.
os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(2**62)
