"""The parts of a plan, and the forms that change them. The chat and Explore share these controls."""
