about: A container that reaps no children has used up the host's process ids.
facts:
  w1:
    limits:
      [{ setting: kernel.pid_max, used: 32700, max: 32768, users: [{ name: the zombies of node, amount: 31900 }] }]
cause: { check: pid-limit, host: w1, says: the zombies of node }
repair: prepare-node
