const ask = ({ cp1 }, seconds, more = {}) => {
  const request = { name: 'csr-x', use: 'serving', user: 'system:node:w1', node: 'w1', names: ['w1'], fits: true }
  cp1.certificateRequests = [{ ...request, since: cp1.now - seconds * 1000, approved: false, ...more }]
}
const withoutServing = ({ pki }) =>
  (pki.certificates = pki.certificates.filter(({ kind }) => kind !== 'kubelet-serving'))

export const cases = {
  'an approver may yet come': [(nodes) => ask(nodes, 5), 'note certificate-request cp1'],
  'a renewal waits': [(nodes) => ask(nodes, 600, { use: 'client' }), 'warning certificate-request cp1'],
  'kubelet has nothing to serve': [
    (nodes) => (ask(nodes, 600), withoutServing(nodes.w1)),
    'error certificate-request cp1',
  ],
}
