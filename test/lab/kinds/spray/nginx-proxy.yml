apiVersion: v1
kind: Pod
metadata:
  name: nginx-proxy
  namespace: kube-system
  labels:
    k8s-app: kube-nginx
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  containers:
    - name: nginx-proxy
      image: lab.local/nginx:1
      imagePullPolicy: IfNotPresent
      livenessProbe:
        httpGet: { path: /healthz, port: 8081 }
      readinessProbe:
        httpGet: { path: /healthz, port: 8081 }
      volumeMounts:
        - name: etc-nginx
          mountPath: /etc/nginx
          readOnly: true
  volumes:
    - name: etc-nginx
      hostPath:
        path: /etc/nginx
