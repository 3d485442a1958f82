"""How wells perform: their tests, decline and outlook, a new well's first rate, and what a workover gave."""
