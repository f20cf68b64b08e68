import { argType, defaulted, listOf, oneOf, optional, text, type PlannerArgs, type Spec } from '#protocol/spec.ts'

/** A masked password is refused, since it would replace the real one. */
const proxyUrl = argType('a URL such as http://proxy.example:3128', (value) => {
  const plausible = typeof value === 'string' && /^(?:https?|socks5h?):\/\/[!-~]+$/.test(value)
  return plausible && URL.canParse(value) && !value.includes('****') ? value : undefined
})

export const proxyArguments = {
  mode: optional(
    oneOf('purge', 'update', 'repair'),
    '`purge` removes every variable whose name ends in `_proxy`. `update`, also called `repair`, keeps the proxy and completes `no_proxy`. The default is `purge`, or `update` if `url` is given.',
  ),
  url: optional(proxyUrl, 'The new value of `http_proxy` and `https_proxy`, and of variables that had the same value.'),
  no_proxy: defaulted(listOf(text), [], 'The addresses, ranges and domains that `update` exempts from the proxy.'),
}

export type ProxySettings = PlannerArgs<Spec<typeof proxyArguments>>
