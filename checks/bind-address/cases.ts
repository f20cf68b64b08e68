import { fail, wired } from '../../test/support/sample-network.ts'

const kubeletAt = (...addresses) =>
  wired(({ cp1, w1 }) => ((w1.ports.serves[0].listensAt = addresses), fail([cp1], w1, 10250, 'refused')))

export const cases = {
  'kubelet listens on loopback': [kubeletAt('127.0.0.1'), 'error bind-address w1'],
  'it is restarting': [kubeletAt()],
  'it has just ended': [kubeletAt('::')],
}
