# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

# The example app and the endpoint at OnDemand's addresses, for `make try-ondemand` and the tests.
here = File.dirname(File.expand_path(__FILE__))
require "#{here}/dashboard"

# RESPLAN_TRIAL_OOD names an installed /var/www/ood, to be used instead of the source.
ood = ENV.fetch("RESPLAN_TRIAL_OOD", nil)
helper = ood ? "#{ood}/apps/sys/resplan" : "#{here}/../resplan"
ENV["RESPLAN_ADAPTER"] = "#{helper}/lib/resplan"
endpoint, = Rack::Builder.parse_file("#{helper}/config.ru")

use Rack::Lint
use Rack::Head
map("/pun/sys/resplan") { run endpoint }
map("/public") { run Rack::Files.new("#{ood || helper}/public") }
map("/trial") { run Rack::Files.new("#{here}/public") }
%w[bootstrap4 bootstrap5 jquery].each do |name|
  map("/assets/#{name}") { run Rack::Files.new("/usr/share/javascript/#{name}") }
end
map("/") { run Trial::Dashboard.new(ENV.fetch("RESPLAN_TRIAL_APP", "#{here}/../example")) }
