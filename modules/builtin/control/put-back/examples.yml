- name: Raise the pod limit, and undo that if the node does not come back
  block:
    - name: Set maxPods
      lineinfile: { path: /var/lib/kubelet/config.yaml, regexp: '^maxPods:', line: 'maxPods: 200' }
    - name: Restart kubelet
      systemd: { name: kubelet, state: restarted }
    - name: Verify the node
      wait_for_node: { node: '{{ kubeadm_node.name }}' }
  rescue:
    - name: Undo the edit, and restart kubelet again
      put_back:
    - name: Stop the run
      fail: { msg: The node was not Ready with the new limit. }
