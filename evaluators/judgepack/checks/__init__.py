"""The fast line: signals from 0 to 1 that need no judge."""
