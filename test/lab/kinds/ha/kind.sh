# Stacked etcd, and an endpoint that /etc/hosts points at cp1.
planes=(cp1 cp2 cp3) workers=(w1) endpoint=api.lab:6443
