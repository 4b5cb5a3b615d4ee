# Mine.
- insert:
    - id: token-slimmer
      name: '@local/dsh-token-slimmer'
      config:
        maxResultTokens: 1000
