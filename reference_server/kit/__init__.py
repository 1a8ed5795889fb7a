"""What the example servers share, so that each can stay short. Imports none of them."""
