# Stands in for a CNI's manifest. Each node gets a bridge with a range of its own, and no routes to the others.
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: lab-network, namespace: kube-system }
spec:
  selector: { matchLabels: { app: lab-network } }
  template:
    metadata: { labels: { app: lab-network } }
    spec:
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      volumes: [{ name: config, hostPath: { path: /etc/cni/net.d } }]
      containers:
        - name: network
          image: registry.k8s.io/pause:lab
          env: [{ name: ADDRESS, valueFrom: { fieldRef: { fieldPath: status.hostIP } } }]
          volumeMounts: [{ name: config, mountPath: /config }]
          command:
            - sh
            - -c
            - |
              cat > /config/10-lab.conf <<END
              { "cniVersion": "0.4.0", "name": "lab", "type": "bridge", "isDefaultGateway": true,
                "ipam": { "type": "host-local", "subnet": "10.244.${ADDRESS##*.}.0/24" } }
              END
              exec sleep 2147483647
