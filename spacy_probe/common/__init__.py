"""Small pieces that every other package may use. They import nothing of ours but errors."""
