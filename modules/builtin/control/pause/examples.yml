- name: Let the workloads settle before the next node
  pause:
    seconds: 30

- name: Wait for the operator
  pause:
    prompt: Take this node out of the load balancer, then press Enter
