- name: Keep NetworkManager away from Calico's interfaces
  ini_file:
    path: /etc/NetworkManager/conf.d/calico.conf
    section: keyfile
    option: unmanaged-devices
    value: interface-name:cali*;interface-name:tunl*
    no_extra_spaces: true
