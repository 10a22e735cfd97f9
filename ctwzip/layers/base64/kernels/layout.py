"""What the kernel and its caller share."""

SHORTEST = 400  # characters; fewer cannot pay for their marks
