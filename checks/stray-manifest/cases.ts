export const cases = {
  'a stray manifest explains a pending restart': [
    ({ cp2 }) => (
      cp2.manifests.push({ path: 'etcd.bak', pod: 'etcd', original: 'etcd.yaml' }),
      (cp2.pods[0].difference = 'differs')
    ),
    'error stray-manifest cp2 run quarantine-stray-manifests --limit cp2',
  ],
}
