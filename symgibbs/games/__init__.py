"""Zero-sum games in which Player 1 sees the action of Player 2 through a channel."""
