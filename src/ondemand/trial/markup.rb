# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "erb"

module Trial
  # A form's fields in the markup of one OnDemand release.
  class Markup
    CONTEXT = "batch_connect_session_context"
    RELEASES = %w[3.1 4.0 4.2].freeze

    attr_reader :release

    def initialize(release)
      @release = RELEASES.include?(release) ? release : RELEASES.last
    end

    def bootstrap
      release == "3.1" ? 4 : 5
    end

    # Before 4.2, Back shows the browser's copy of the page, and the browser fills it in again.
    def caching
      release == "4.2" ? "private, no-store" : "max-age=0, private, must-revalidate"
    end

    def field(id, options)
      return "" if options["fixed"]

      hidden = options["widget"] == "hidden_field"
      return "" if hidden && id == "cluster" && release == "3.1"

      html = hidden ? input(id, options, type: "hidden") : group(id, options)
      release == "4.2" ? tag("div", { id: "#{CONTEXT}_#{id}_wrapper" }, html) : html
    end

    # What is behind a relaunch or saved-settings button: the same names, all hidden.
    def stored(values)
      values.map { |id, value| input(id, {}, type: "hidden", id: nil, value: value) }.join
    end

    def label(id, options)
      options.fetch("label") { id.split("_").map(&:capitalize).join(" ") }
    end

    def text(value)
      ERB::Util.html_escape(value)
    end

    private

    def tag(name, attributes, html = nil)
      list = attributes.compact.map { |key, value| %( #{key}="#{text(value)}") }.join
      "<#{name}#{list}>#{html && "#{html}</#{name}>"}"
    end

    def group(id, options)
      title = tag("label", { class: "form-label", for: "#{CONTEXT}_#{id}" },
                  text(label(id, options)))
      help = options["help"]&.then { tag("small", { class: "form-text text-muted" }, text(_1)) }
      tag("div", { class: bootstrap == 4 ? "form-group" : "mb-3" },
          "#{title}#{control(id, options)}#{help}")
    end

    def control(id, options)
      case options["widget"]
      when "select" then select(id, options)
      when "radio_button" then radios(id, options)
      when "check_box" then check_box(id, options)
      when "number_field" then input(id, options, type: "number", class: "form-control")
      else input(id, options, type: "text", class: "form-control")
      end
    end

    def identity(id)
      { id: "#{CONTEXT}_#{id}", name: "#{CONTEXT}[#{id}]" }
    end

    def input(id, options, attributes)
      data = options.fetch("data", {}).transform_keys { |key| "data-#{key.tr('_', '-')}" }
      own = options.slice("min", "max", "step", "required", "placeholder").merge(data)
      tag("input", { value: options["value"] }.merge(identity(id), own, attributes))
    end

    def select(id, options)
      html = options["options"].map do |label, value, *data|
        own = { value: value, selected: value == options["value"] || nil }
        tag("option", own.merge(*data), text(label))
      end
      tag("select", identity(id).merge(class: bootstrap == 4 ? "form-control" : "form-select"),
          html.join)
    end

    def radios(id, options)
      options["options"].map do |label, value|
        radio = input(id, {}, type: "radio", id: "#{CONTEXT}_#{id}_#{value}", value: value,
                              checked: value == options["value"] || nil)
        tag("label", { class: "d-block" }, "#{radio} #{text(label)}")
      end.join
    end

    def check_box(id, options)
      input(id, {}, type: "hidden", id: nil, value: 0) +
        input(id, {}, type: "checkbox", value: 1, checked: options["value"].to_s == "1" || nil)
    end
  end
end
