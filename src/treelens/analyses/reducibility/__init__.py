"""What do deletions show of the tree?"""
