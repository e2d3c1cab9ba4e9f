"""LiteLLM, set up for the child process. No other process may import this."""

import importlib
from typing import Any

litellm: Any = importlib.import_module("litellm")  # Its own types are too partial to check against.
litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
litellm.telemetry = False
litellm.drop_params = True
