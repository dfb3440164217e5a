# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

# A Rack server evaluates this file as a string, where __dir__ may be unset.
require File.expand_path("lib/resplan/endpoint", File.dirname(__FILE__))

run Resplan::Endpoint
