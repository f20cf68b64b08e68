network:
  version: 2
  ethernets:
    eth0: {}
  vlans:
    eth0.7:
      id: 7
      link: eth0
      addresses:
        - '@IP@/24'
      routes:
        - to: default
          via: '@NET@.1'
