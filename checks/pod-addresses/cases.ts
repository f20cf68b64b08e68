const REPAIR = 'pod-addresses w1 run release-pod-addresses --limit w1'
const reserved =
  (taken, leaked, size) =>
  ({ w1 }) =>
    (w1.podAddresses = { folder: '/var/lib/cni/networks/cbr0', taken, leaked, size })

export const cases = {
  'all are taken': [reserved(253, 240, 253), `error ${REPAIR}`],
  'only the Node tells the range': [reserved(253, 240), `error ${REPAIR}`],
  'nearly all are': [reserved(220, 200, 253), `warning ${REPAIR}`],
  'a busy node has leaked a few': [reserved(220, 2, 253), `note ${REPAIR}`],
  'a busy node has leaked none': [reserved(220, 0, 253)],
  'the range is too small': [reserved(61, 0, 61), 'warning pod-addresses w1'],
}
