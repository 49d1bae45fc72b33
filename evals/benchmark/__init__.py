"""Times the product beside the stock pipeline, each in processes of its own."""
