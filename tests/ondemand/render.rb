# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

# Renders the templates of the app in ARGV[0]. Reads a JSON list of launches, each with its field
# `values` and `staged_root`, and prints the form's fields and what became of each launch.
require "redcarpet"
require_relative "../../src/ondemand/trial/app"

app = Trial::App.new(ARGV.fetch(0))
launches = JSON.parse($stdin.read).map do |launch|
  staged_root = Pathname.new(launch.fetch("staged_root"))
  native = app.native(launch.fetch("values"), staged_root)
  markdown = Redcarpet::Markdown.new(Redcarpet::Render::HTML, autolink: true)
  { native: native, card: markdown.render(app.info(staged_root)) }
rescue StandardError => e
  { error: e.message, class: e.class.name }
end
puts JSON.generate(fields: app.fields, launches: launches)
