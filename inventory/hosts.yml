# The cluster of hosts.ini, in YAML; keep the one you prefer. Check it with:
#
#   nodemend inventory -i inventory/hosts.yml --graph

# A group holds hosts, vars and children. The variables of this one are in group_vars/cluster.yml.
cluster:
  children:
    control_plane:
      hosts:
        # A name of your choice, then the variables of that host. ansible_host is the address that SSH dials.
        cp1:
          ansible_host: 192.0.2.11
        cp2:
          ansible_host: 192.0.2.12
        cp3:
          ansible_host: 192.0.2.13
      vars:
        ansible_user: admin
    workers:
      hosts:
        # Without ansible_host, the name is dialled. A range includes both ends: worker01, worker02 and worker03.
        worker[01:03].example.com:
        # An IPv6 address, another port and another user.
        edge1:
          ansible_host: '2001:db8::21'
          ansible_port: 2222
          ansible_user: core
