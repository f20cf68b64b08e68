about: A pod without a limit has taken the node's memory, and kubelet evicts others.
facts:
  w2:
    memory:
      total: 4294967296
      free: 73400320
      threshold: { amount: 104857600, setting: 'memory.available<100Mi, its default' }
      users: [{ name: java, amount: 3650722201 }]
cause: { check: low-memory, host: w2, says: java }
