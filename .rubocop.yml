AllCops:
  TargetRubyVersion: 2.7  # the oldest under a supported OnDemand
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

Style/StringLiterals:
  EnforcedStyle: double_quotes
