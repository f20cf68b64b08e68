- name: Make the folders of the files
  file: { path: '{{ item.dest | dirname }}', state: directory }
  loop: '{{ control_plane_files }}'
  loop_control: { label: '{{ item.dest }}' }
  when: kubeadm_node.control_plane

# Such a file may hold keys.
- name: Copy the files that flags name
  copy:
    src: '{{ item.src | realpath }}'
    dest: '{{ item.dest }}'
    mode: "{{ item.mode | default('0600') }}"
  loop: '{{ control_plane_files }}'
  loop_control: { label: '{{ item.dest }}' }
  diff: false
  when: kubeadm_node.control_plane

- name: Change each component, and wait until it works
  component_settings:
    component: '{{ item }}'
    flags: '{{ reconfigure_node.settings[item].flags }}'
    feature_gates: '{{ reconfigure_node.settings[item].feature_gates }}'
    volumes: '{{ reconfigure_node.settings[item].volumes }}'
    timeout: '{{ ready_timeout }}'
  loop: "{{ reconfigure_components | reject('eq', 'kubelet') | list }}"
  loop_control: { break_when: reconfigured is failed }
  register: reconfigured

- name: Change kubelet
  kubelet_settings:
    config: '{{ kubelet_config }}'
    feature_gates: '{{ kubelet_feature_gates }}'
  when: "'kubelet' in reconfigure_components and kubeadm_node.joined"
