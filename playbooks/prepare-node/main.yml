# Give a host what kubelet needs of it, now and after every boot: no swap, modules, sysctls, limits and enabled units.
#
# For a node that did not come back from a reboot, or would not, and for a new host before it joins. It changes only
# what is wrong, restarts no pod, and needs no API.

- name: Check every host
  hosts: all
  validate_argspec: prepare-node
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Leave out the hosts that only run a balancer, or etcd as a unit
      group_by:
        key: nodemend_to_prepare
      when: kubeadm_node.joined or kubeadm_node.static_pods or not (kubeadm_node.roles or kubeadm_node.serves_others)
      changed_when: false

    - name: Check that the memory can take what is swapped out
      prepare_swap: { preflight: true }
      when: "'nodemend_to_prepare' in group_names and 'swap' not in leave_alone"

    - name: Check that no package forbids a module
      prepare_modules: { preflight: true }
      when: "'nodemend_to_prepare' in group_names and 'modules' not in leave_alone"

    - name: Show the plan and ask
      confirm:
        prompt: Prepare the hosts as shown?

- name: Prepare the hosts, one at a time
  hosts: nodemend_to_prepare
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Switch swap off for good
      prepare_swap:
      register: prepared_swap
      when: "'swap' not in leave_alone"

    - name: Load the modules that the runtime and the CNI need
      prepare_modules:
      when: "'modules' not in leave_alone"

    - name: Set the sysctls, and raise the limits that are near
      prepare_sysctls:
      register: prepared_sysctls
      when: "'sysctls' not in leave_alone"

    - name: Enable and start the runtime and kubelet
      prepare_units:
        wait_for_kubelet: '{{ prepared_swap.frees_kubelet | default(false) or prepared_sysctls.frees_kubelet | default(false) }}'
      when: "'units' not in leave_alone"
