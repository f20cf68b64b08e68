# Builds a cluster of the hosts one and two from what the lab serves.
- hosts: all
  vars:
    kubernetes: https://pkgs.k8s.io/core:/stable:/v{{ version.split('.')[:2] | join('.') }}/deb
  tasks:
    - name: Docker's key
      apt_key: { url: 'https://download.docker.com/linux/debian/gpg', keyring: /etc/apt/keyrings/docker.gpg }
    - name: Docker's repository
      apt_repository:
        repo: deb [signed-by=/etc/apt/keyrings/docker.gpg] https://download.docker.com/linux/debian {{ ansible_distribution_release }} stable
    - name: What the next module needs under Ansible
      apt: { name: python3-debian }
    - name: The repository of Kubernetes
      deb822_repository:
        { name: kubernetes, uris: '{{ kubernetes }}', suites: /, signed_by: '{{ kubernetes }}/Release.key' }
      register: repository
    - name: Packages
      apt:
        name: [containerd.io, 'kubelet={{ version }}-*', 'kubeadm={{ version }}-*', 'kubectl={{ version }}-*']
        update_cache: '{{ repository is changed }}'
    - name: Hold them
      dpkg_selections: { name: '{{ item }}', selection: hold }
      loop: [kubelet, kubeadm, kubectl]

- hosts: one
  gather_facts: false
  environment: { KUBECONFIG: /etc/kubernetes/admin.conf }
  tasks:
    - name: The cluster's configuration
      copy:
        dest: /etc/kubeadm.yaml
        mode: '0600'
        content: |
          apiVersion: kubeadm.k8s.io/v1beta4
          kind: ClusterConfiguration
          kubernetesVersion: v{{ version }}
          etcd: { local: { imageTag: 3.5.16-0 } }
    - name: Init
      command: kubeadm init --config /etc/kubeadm.yaml --ignore-preflight-errors=SystemVerification
      args: { creates: /etc/kubernetes/admin.conf }
    - name: The network
      command: kubectl apply -f /opt/network
      register: network
      changed_when: "'created' in network.stdout"
    - name: A token
      command: kubeadm token create --print-join-command
      register: join
      changed_when: false
    - name: Join
      command: '{{ join.stdout }} --ignore-preflight-errors=SystemVerification'
      args: { creates: /etc/kubernetes/kubelet.conf }
      delegate_to: two
    # From 1.34 on, a join may end before kubelet has made the node.
    - name: The node is there
      command: kubectl wait --for=create node/{{ hostvars.two.ansible_hostname }} --timeout=120s
      changed_when: false
    - name: Both are ready
      command: kubectl wait --for=condition=Ready nodes --all --timeout=120s
      register: ready
      changed_when: false
      failed_when: ready.stdout_lines | length != 2
