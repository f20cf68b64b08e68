const FINALIZER = 'Some content in the namespace has finalizers remaining: example.com/keep in 1 resource instances'
const PODS = 'Some resources are remaining: pods. has 2 resource instances'
const deleted =
  (minutes, ...obstacles) =>
  ({ cp1 }) =>
    (cp1.terminating = [{ name: 'shop', since: cp1.now - minutes * 60_000, obstacles }])

export const cases = {
  'it has just been deleted': [deleted(0.1)],
  'nothing removes a finalizer': [deleted(5, FINALIZER), 'warning stuck-namespace cp1'],
  'its pods take their time': [deleted(5, PODS), 'note stuck-namespace cp1'],
  'its pods never end': [deleted(60, PODS), 'warning stuck-namespace cp1'],
  'nothing has begun to delete it': [deleted(60), 'warning stuck-namespace cp1'],
}
