network:
  version: 2
  ethernets:
    eth0: {}
  bonds:
    bond0:
      interfaces: [eth0]
      parameters: { mode: active-backup }
      addresses:
        - '@IP@/24'
      routes:
        - to: default
          via: '@NET@.1'
