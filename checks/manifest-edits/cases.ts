export const cases = {
  'a flag that was added by hand': [
    ({ cp1 }) => (cp1.manifestEdits = [{ name: 'etcd', own: ['--log-level'], lacking: [] }]),
    'note manifest-edits cp1',
  ],
}
