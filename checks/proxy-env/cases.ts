import { hook, set } from '../../test/support/sample-facts.ts'

const proxy = (answers, ...kinds) => {
  const proxied = kinds.map((what) => ({ what, where: 'there' }))
  return [{ component: 'kube-apiserver', variables: ['https_proxy'], proxy: 'p:3128', answers, proxied }]
}

export const cases = {
  'a dead proxy explains the webhook': [
    ({ cp1 }) => set(cp1, { proxies: proxy(false, 'webhooks'), webhooks: [hook('proxy')] }),
    'error proxy-env cp1 run purge-proxy-env',
  ],
  'a working proxy is kept': [
    ({ cp1 }) => (cp1.proxies = proxy(true, 'kubelets')),
    'error proxy-env cp1 run purge-proxy-env -e proxy_mode=update',
  ],
  'a working proxy with complete exemptions': [({ cp1 }) => (cp1.proxies = proxy(true)), 'note proxy-env cp1'],
  'a dead one': [({ cp1 }) => (cp1.proxies = proxy(false)), 'warning proxy-env cp1 run purge-proxy-env'],
}
