- name: Renew admin.conf if it expires within 90 days
  kubeadm_certificate: { name: admin.conf, within_days: 90 }

- name: Give etcd a second name
  kubeadm_certificate: { name: etcd-server, add_sans: [etcd.example.com] }

- name: See when the API server's certificate expires
  kubeadm_certificate: { name: apiserver, state: info }
  register: certificate
