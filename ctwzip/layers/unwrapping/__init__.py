"""The layer that undoes wrappings, such as deflate and base64, within one another and wherever they stand.

`scanner` cuts the input into segments, in which `survey` has found the parts. `restoring` wraps them again.
What is particular to one wrapping is in its Unwrapper.
"""
