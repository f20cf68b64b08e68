export const cases = {
  'a pod that is held stopped explains why it does not run': [
    ({ cp2 }) => {
      cp2.stoppedPods = ['kube-scheduler']
      cp2.pods.find(({ name }) => name === 'kube-scheduler').running = false
    },
    "error stopped-pod cp2 exec cp2 -b -m static_pods -a 'components=kube-scheduler state=started'",
  ],
}
