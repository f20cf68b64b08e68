part: plain
odd-name: 1
