# Variables for every host of the group `cluster`. They win over group variables in the inventory file, and lose to a
# host's own. A file host_vars/cp1.yml would hold those of cp1.

ansible_become: true

# Without this, the keys of ssh-agent and ~/.ssh are tried.
# ansible_ssh_private_key_file: ~/.ssh/cluster

# To reach the hosts through a jump host:
# ansible_ssh_common_args: -J admin@bastion.example.com

# If sudo needs a password, pass -K, or paste here what `ansible-vault encrypt_string` prints:
# ansible_become_password: !vault |
#   $ANSIBLE_VAULT;1.1;AES256
#   ...
