import { hook } from '../../test/support/sample-facts.ts'

export const cases = {
  'a webhook': [
    ({ cp1 }) => (cp1.webhooks = [hook('no-service')]),
    'error webhook cp1 run bypass-webhook -e webhook=nginx',
  ],
  'that blocks nothing': [({ cp1 }) => (cp1.webhooks = [hook('no-answer', { ignored: true })]), 'note webhook cp1'],
}
