export const cases = {
  'a stale token': [
    ({ w1 }) => (w1.mountedTokens = [{ pod: 'a/b', keyId: 'old' }]),
    'error stale-token w1 run refresh-sa-tokens',
  ],
}
