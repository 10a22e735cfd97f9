"""The work on one block, as pure functions that any executor can run.

A block passes up to three layers on its way to a method, and each leaves fewer or easier bytes:

    original --open deflate--> plain --take out copies--> new --take out arrays--> the rest --method--> code
"""
