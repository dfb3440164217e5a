# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "rack"
require "redcarpet"
require "tmpdir"
require_relative "app"
require_relative "markup"

module Trial
  # A stand-in for OnDemand's page of one app. Launch shows what would be submitted, and no more.
  # As there, the next visit starts with what the last launch sent, blanks included. Each launch is
  # also offered as saved settings. An edit of the app's form has them all forgotten.
  class Dashboard
    PAGE = ERB.new(File.read(File.join(__dir__, "page.html.erb")), trim_mode: "-")
    MARKDOWN = Redcarpet::Markdown.new(Redcarpet::Render::HTML)
    HEADERS = {
      "content-type" => "text/html; charset=utf-8",
      # Bootstrap's icons are data: images.
      "content-security-policy" => "default-src 'none'; script-src 'self'; style-src 'self'; " \
                                   "connect-src 'self'; img-src data:; form-action 'self'"
    }.freeze

    def initialize(root)
      @app = App.new(root)
      @launches = Hash.new { |all, edited| all[edited] = [] }
    end

    def call(env)
      request = Rack::Request.new(env)
      return [404, HEADERS.dup, []] unless ["", "/"].include?(request.path_info)

      markup = Markup.new(request.GET["release"])
      [200, HEADERS.merge("cache-control" => markup.caching), [page(request, markup)]]
    end

    private

    def page(request, markup)
      fields = filled(request.post? ? request.POST.fetch(Markup::CONTEXT, {}) : remembered)
      PAGE.result_with_hash(manifest: @app.manifest, fields: fields, markup: markup,
                            launched: request.post? ? launch(fields) : {}, saved: launches)
    end

    def launches
      @launches[@app.edited]
    end

    def remembered
      fields = @app.fields
      launches.last.to_h.reject { |id, _| fields.dig(id, "cacheable") == false }
    end

    def filled(values)
      @app.fields.to_h do |id, options|
        [id, options.merge("value" => values.fetch(id, options["value"]).to_s)]
      end
    end

    def launch(fields)
      values = fields.transform_values { |options| options["value"] }
      Dir.mktmpdir("resplan-trial") do |folder|
        staged_root = Pathname.new(folder).join("output", "session")
        native = @app.native(values, staged_root)
        launches << values
        { native: native, card: MARKDOWN.render(@app.info(staged_root)) }
      end
    rescue StandardError => e
      { error: e.message }
    end
  end
end
