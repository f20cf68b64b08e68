network:
  version: 2
  ethernets:
    eth0: {}
  bridges:
    br0:
      interfaces: [eth0]
      parameters: { stp: false, forward-delay: 0 }
      addresses:
        - '@IP@/24'
      routes:
        - to: default
          via: '@NET@.1'
