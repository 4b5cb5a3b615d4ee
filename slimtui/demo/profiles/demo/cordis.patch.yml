- insert:
    - id: token-slimmer
      name: '@local/dsh-token-slimmer'
      config:
        genericMaxLineChars: 300
