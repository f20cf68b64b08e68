network:
  version: 2
  ethernets:
    eth0:
      addresses:
        - '@IP@/24'
      routes:
        - to: default
          via: '@NET@.1'
