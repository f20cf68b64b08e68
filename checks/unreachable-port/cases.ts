import { fail, wired } from '../../test/support/sample-network.ts'

export const cases = {
  'nobody reaches a kubelet': [
    wired(({ cp1, cp2, cp3, w1 }) => fail([cp1, cp2, cp3], w1, 10250)),
    'error unreachable-port w1',
  ],
  'one host does not reach an API server that others do': [
    wired(({ cp2, w1 }) => fail([w1], cp2, 6443)),
    'error unreachable-port w1',
  ],
  'a refusal has come through': [wired(({ cp2, w1 }) => fail([w1], cp2, 6443, 'refused'))],
  'the API server looks for that kubelet elsewhere': [
    wired(({ cp1, w1 }) => {
      w1.held.push('198.51.100.21')
      cp1.cluster.nodes[3].addresses = ['198.51.100.21']
      fail([cp1], w1, 10250)
    }),
  ],
}
