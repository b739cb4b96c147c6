#!/usr/bin/env python3
"""Writes each word of standard input, a tab and 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
